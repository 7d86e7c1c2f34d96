// A C interface to OpenSceneGraph.
#include "scene_graph.h"

#include <osg/MatrixTransform>
#include <osg/NodeVisitor>

#include <algorithm>

struct scene_graph {
    osg::ref_ptr<osg::Group> root = new osg::Group;
};

namespace
{

class MatrixCollector : public osg::NodeVisitor
{
  public:
    explicit MatrixCollector(float *worlds) : NodeVisitor(TRAVERSE_ALL_CHILDREN), next(worlds)
    {
    }

    using NodeVisitor::apply;

    void apply(osg::MatrixTransform &transform) override
    {
        const osg::Matrix above = world;
        transform.computeLocalToWorldMatrix(world, this);
        traverse(transform);
        world = above;
    }

    void apply(osg::Node &leaf) override
    {
        if (!leaf.asGroup())
            next = std::copy_n(osg::Matrixf(world).ptr(), 16, next);
        traverse(leaf);
    }

  private:
    osg::Matrix world;
    float *next;
};

} // namespace

scene_graph *new_scene_graph(const float *locals, uint32_t bodies, uint32_t decor_each)
{
    auto *graph = new scene_graph;
    for (uint32_t i = 0; i < bodies; i++) {
        // A leaf lists its parents, and searches that list when one goes, so each body has its own.
        osg::ref_ptr<osg::Node> tuft = new osg::Node;
        tuft->setInitialBound(osg::BoundingSphere(osg::Vec3(), 0.33f));
        auto *body = new osg::MatrixTransform;
        graph->root->addChild(body);
        for (uint32_t k = 0; k < decor_each; k++, locals += 16) {
            auto *decor = new osg::MatrixTransform(osg::Matrix(locals));
            decor->addChild(tuft);
            body->addChild(decor);
        }
    }
    return graph;
}

void free_scene_graph(scene_graph *graph)
{
    delete graph;
}

void move_scene_graph(scene_graph *graph, const epi_move *moves, size_t count)
{
    for (const epi_move *move = moves; move < moves + count; move++) {
        const float *q = move->pose.rotation;
        osg::Matrix pose(osg::Quat(q[0], q[1], q[2], q[3]));
        pose.setTrans(move->pose.position[0], move->pose.position[1], move->pose.position[2]);
        static_cast<osg::MatrixTransform *>(graph->root->getChild(move->body.index))->setMatrix(pose);
    }
    graph->root->getBound();
}

void read_scene_graph(scene_graph *graph, float *worlds)
{
    MatrixCollector collector(worlds);
    graph->root->accept(collector);
}
